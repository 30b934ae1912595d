"""The `ensemble` runner."""

from consensa_analysis.kinds.ensemble.page import page as page
from consensa_analysis.kinds.ensemble.run import run as run
from consensa_analysis.kinds.ensemble.views import views as views
