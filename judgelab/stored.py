"""JSON files that name their format and version. docs/formats.md lists them."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ValidationError

from judgelab.errors import InputError
from judgelab.files import read_text, write_whole


class Stored(BaseModel):
    fix: ClassVar[str] = "Mend it, restore it from a backup, or upgrade judgelab."

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(path, any_size=True))
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
            raise InputError(
                f"{path} is damaged, or from a newer judgelab ({cause}). {cls.fix}"
            ) from None

    def save(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=1) + "\n")
