def word_typos(column):
    return []
