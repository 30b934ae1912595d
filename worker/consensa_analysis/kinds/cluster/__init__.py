"""The `cluster` runner."""

from consensa_analysis.kinds.cluster.page import page as page
from consensa_analysis.kinds.cluster.run import run as run
from consensa_analysis.kinds.cluster.views import views as views
