"""The `pick` runner."""

from consensa_analysis.kinds.pick.page import page as page
from consensa_analysis.kinds.pick.run import run as run
from consensa_analysis.kinds.pick.views import views as views
