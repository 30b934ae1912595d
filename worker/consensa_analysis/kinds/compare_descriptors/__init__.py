"""The `compare_descriptors` runner."""

from consensa_analysis.kinds.compare_descriptors.page import page as page
from consensa_analysis.kinds.compare_descriptors.run import run as run
from consensa_analysis.kinds.compare_descriptors.views import views as views
