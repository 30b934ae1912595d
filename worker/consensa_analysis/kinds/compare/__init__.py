"""The `compare` runner."""

from consensa_analysis.kinds.compare.page import page as page
from consensa_analysis.kinds.compare.run import run as run
from consensa_analysis.kinds.compare.views import views as views
