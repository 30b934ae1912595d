"""The `undersample` runner."""

from consensa_analysis.kinds.undersample.page import page as page
from consensa_analysis.kinds.undersample.run import run as run
from consensa_analysis.kinds.undersample.views import views as views
