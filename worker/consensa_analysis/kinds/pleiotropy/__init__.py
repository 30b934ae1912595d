"""The `pleiotropy` runner."""

from consensa_analysis.kinds.pleiotropy.page import page as page
from consensa_analysis.kinds.pleiotropy.run import run as run
from consensa_analysis.kinds.pleiotropy.views import views as views
