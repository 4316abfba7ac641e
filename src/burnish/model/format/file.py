"""Write and read a model file.

`model.json` holds the pipeline, and the background that reasons are measured from. `findings.json`
holds what the report shows, and predicting never reads it.
"""

import os
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from burnish.errors import BurnishError
from burnish.model import account
from burnish.model.explain.background import Background
from burnish.model.explain.space import PointSpace
from burnish.model.findings import Findings
from burnish.model.format.archive import Archive, write_archive
from burnish.model.format.findings_migrations import FINDINGS_MIGRATIONS
from burnish.model.format.migrations import migrate, pipeline_migrations
from burnish.model.format.schema import (
    FORMAT,
    VERSION,
    BackgroundRecord,
    Float,
    Header,
    PipelineRecord,
)
from burnish.model.options import Stakes
from burnish.model.pipeline import Pipeline

PIPELINE_MEMBER = "model.json"
FINDINGS_MEMBER = "findings.json"


@dataclass(frozen=True)
class UnreadFindings:
    """The findings of a file in format `version`, which are unpacked only if someone asks."""

    archive: Archive
    version: int

    def read(self, pipeline: Pipeline) -> Findings:
        """The findings, once it is certain that a report can be drawn from them."""
        with self.archive.refusing_damage():
            if self.version == 1:
                saved = self.archive.document(PIPELINE_MEMBER)["model"]["findings"]
            else:
                saved = self.archive.document(FINDINGS_MEMBER)
            current = migrate(saved, self.version, FINDINGS_MIGRATIONS)
            findings = self.archive.decode(current, Findings)
            account.page(pipeline, findings, Stakes())
        return findings


def write_model(
    pipeline: Pipeline,
    background: Background | None,
    findings: Findings,
    path: str | os.PathLike[str],
) -> None:
    """Save in the current format."""
    index = {
        "format": FORMAT,
        "version": VERSION,
        "writer": version("burnish"),
        "model": PipelineRecord.of(pipeline),
        "background": background and BackgroundRecord.of(background),
    }
    write_archive({PIPELINE_MEMBER: index, FINDINGS_MEMBER: findings}, path)


def read_model(path: str | os.PathLike[str]) -> tuple[Pipeline, Background | None, UnreadFindings]:
    """Open a file of any format up to the current one, and try its pipeline on blank rows."""
    archive = Archive.open(path)
    with archive.refusing_damage():
        index = archive.document(PIPELINE_MEMBER)
        header = archive.decode(index, Header)
        if header.format != FORMAT or header.version < 1:
            raise ValueError("it is another kind of file")
    if header.version > VERSION:
        raise BurnishError(
            "{path} was saved by burnish {writer:.20} in format version {version}, and this "
            "burnish reads up to {known}. Upgrade burnish.",
            path=path,
            writer=header.writer,
            version=header.version,
            known=VERSION,
        )
    with archive.refusing_damage():
        migrations = pipeline_migrations(partial(archive.decode, schema=Float))
        current = migrate(index["model"], header.version, migrations)
        pipeline = archive.decode(current, PipelineRecord).build()
        pipeline.check_shapes()
        background = None
        if saved := index.get("background"):
            background = archive.decode(saved, BackgroundRecord).build()
            background.check(PointSpace(pipeline))
    return pipeline, background, UnreadFindings(archive, header.version)
