"""The `assign` runner."""

from consensa_analysis.kinds.assign.report import page as page
from consensa_analysis.kinds.assign.report import views as views
from consensa_analysis.kinds.assign.run import run as run
