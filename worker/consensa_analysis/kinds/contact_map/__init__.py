"""The `contact_map` runner."""

from consensa_analysis.kinds.contact_map.page import page as page
from consensa_analysis.kinds.contact_map.run import run as run
from consensa_analysis.kinds.contact_map.views import views as views
