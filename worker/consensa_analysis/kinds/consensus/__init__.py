"""The `consensus` runner."""

from consensa_analysis.kinds.consensus.page import page as page
from consensa_analysis.kinds.consensus.run import run as run
from consensa_analysis.kinds.consensus.views import views as views
