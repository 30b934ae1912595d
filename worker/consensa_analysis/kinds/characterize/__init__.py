"""The `characterize` runner."""

from consensa_analysis.kinds.characterize.page import page as page
from consensa_analysis.kinds.characterize.run import run as run
from consensa_analysis.kinds.characterize.views import views as views
