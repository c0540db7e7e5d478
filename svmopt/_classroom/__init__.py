"""Marking for a class: from files, folders and zips to a row of marks for each answer.

`gather` finds each student's documents, `mark_all` runs the marker on them under a time limit,
and `assess` turns its markings into submissions, with places that the student can find and points.
"""

from svmopt._classroom.assessment import as_one, assess, with_shared_sheets_noted
from svmopt._classroom.batch import Exercise, mark_all
from svmopt._classroom.class_list import read_class_list
from svmopt._classroom.containers import PAGE_STAMP, is_own_page
from svmopt._classroom.decisions import Review, class_root, exercise_name, read_decisions
from svmopt._classroom.definitions import read_preamble
from svmopt._classroom.document import Origin
from svmopt._classroom.exercise_file import SetExercise, read_exercise
from svmopt._classroom.gathering import gather
from svmopt._classroom.own_data import SHEET, OwnData
from svmopt._classroom.rubric import Rubric
from svmopt._classroom.submission import MarkedStep, Mistake, Paper, Submission, mistakes
