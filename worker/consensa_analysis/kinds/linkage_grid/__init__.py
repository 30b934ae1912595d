"""The `linkage_grid` runner."""

from consensa_analysis.kinds.linkage_grid.page import page as page
from consensa_analysis.kinds.linkage_grid.run import run as run
from consensa_analysis.kinds.linkage_grid.views import views as views
