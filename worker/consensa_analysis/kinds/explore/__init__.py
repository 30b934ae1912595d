"""The `explore` runner."""

from consensa_analysis.kinds.explore.page import page as page
from consensa_analysis.kinds.explore.run import run as run
from consensa_analysis.kinds.explore.views import views as views
