"""The `contact_model` runner."""

from consensa_analysis.kinds.contact_model.page import page as page
from consensa_analysis.kinds.contact_model.run import run as run
from consensa_analysis.kinds.contact_model.views import views as views
