"""See a file as it was saved."""

from burnish.cleaning.recipe.recipe import Recipe
from burnish.errors import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.preview import Preview, preview_content
from burnish.files.source import Source
from burnish.frames import Data, FilePath
from burnish.options import keywords


@keywords()
def preview(data: Data, *, recipe: FilePath | None = None, reading: ReadOptions) -> Preview:
    """Every cell of a file's sheet, with where the table is and what `read` would set aside.

    Parameters
    ----------
    data : path, bytes or open file
        One file.
    recipe : path, optional
        A saved recipe, whose columns settle the sheet and the header as they do for `clean`.

    Returns
    -------
    Preview
        `.cells` has the sheet as text, `.header_rows` and `.set_aside` the numbers of those rows,
        and `.columns` each letter's name in the table.

    Examples
    --------
    >>> import burnish
    >>> sheet = burnish.preview(b"Sales\\n\\nItem,Count\\nbolt,3\\nnut,4\\npin,1\\nTotal,8\\n")
    >>> sheet.header_rows, sheet.set_aside.to_list(), sheet.columns
    ((3,), [1, 7], {'A': 'Item', 'B': 'Count'})
    """
    source = Source(data, reading)
    if not source.is_file or source.is_many:
        raise BurnishError("A preview is of one file, and {source} is not one.", source=source.name)
    learnt = Recipe.load(recipe) if recipe else Recipe({})
    expected = () if learnt.reshaping.unpivot else learnt.columns
    return preview_content(*source.content(), reading, expected)
