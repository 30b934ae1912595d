"""The `consensus` runner. `run`, `views` and `page` are of one consensus; `tree` and `tree_report` add the rest."""

from consensa_analysis.kinds.consensus.tree import run as run
from consensa_analysis.kinds.consensus.tree_report import page as page
from consensa_analysis.kinds.consensus.tree_report import views as views
