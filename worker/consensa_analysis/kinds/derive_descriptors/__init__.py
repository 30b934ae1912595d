"""The `derive_descriptors` runner."""

from consensa_analysis.kinds.derive_descriptors.page import page as page
from consensa_analysis.kinds.derive_descriptors.run import run as run
from consensa_analysis.kinds.derive_descriptors.views import views as views
