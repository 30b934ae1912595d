"""The `derive_descriptors` runner."""

from consensa_analysis.kinds.derive_descriptors.run import page as page
from consensa_analysis.kinds.derive_descriptors.run import run as run
from consensa_analysis.kinds.derive_descriptors.run import views as views
