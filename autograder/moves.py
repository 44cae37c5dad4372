"""Where each released module and name of autograder is now. See `judgelab/old_names.py`."""

from judgelab.old_names import keep_working

MOVES = {
    "autograder.build": "autograder.authoring.build",
    "autograder.checking": "autograder.engine.checking",
    "autograder.checks.turns": "autograder.turns",
    "autograder.course.cli": "autograder.cli.course",
    "autograder.demos": "autograder.submissions.demos",
    "autograder.execution": "autograder.isolation.execution",
    "autograder.feedback": "autograder.engine.feedback",
    "autograder.fences": "autograder.engine.fences",
    "autograder.gradescope": "autograder.course.gradescope_run",
    "autograder.interview.cli": "autograder.cli.interview",
    "autograder.likeness": "autograder.submissions.likeness",
    "autograder.marks": "autograder.engine.marks",
    "autograder.names": "autograder.submissions.names",
    "autograder.notebook": "autograder.learner.notebook",
    "autograder.parsing": "autograder.submissions.parsing",
    "autograder.pool": "autograder.isolation.pool",
    "autograder.progress": "autograder.learner.progress",
    "autograder.runner": "autograder.isolation.runner",
    "autograder.sandbox": "autograder.isolation.sandbox",
    "autograder.submission": "autograder.submissions.submission",
    "autograder.supervisor": "autograder.isolation.supervisor",
    "autograder.virtual_time": "autograder.engine.virtual_time",
    "autograder.worker": "autograder.isolation.worker",
    "autograder.workspace": "autograder.learner.workspace",
    "autograder.course.deadlines:Choice": "autograder.course.deadlines:ChosenAttempt",
    "autograder.course.desk:Desk": "autograder.course.desk:CourseDesk",
    "autograder.course.folder:Settings": "autograder.course.folder:CourseSettings",
    "autograder.course.gradebook:Entry": "autograder.course.gradebook:BookEntry",
    "autograder.course.gradebook:Score": "autograder.course.gradebook:CellMark",
    "autograder.course.running:Result": "autograder.course.running:StoredResult",
    "autograder.interview.rounds:Criterion": "autograder.interview.rounds:RubricRow",
    "autograder.isolation.runner:Limits": "autograder.isolation.runner:WorkerLimits",
    "autograder.learner.notebook:Score": "autograder.learner.notebook:CheckScore",
    "autograder.turns:Exchange": "autograder.turns:ScriptedCall",
    "autograder.turns:Recorded": "autograder.turns:RecordedProblem",
}


keep_working(MOVES)
