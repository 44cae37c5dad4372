"""Problems: GSM8K, the practice set and users' files."""

from judgelab.datasets.gold import read_gold
from judgelab.datasets.sources import Problem, from_file, practice

__all__ = ["Problem", "from_file", "practice", "read_gold"]
