"""The pages for a browser: the application and the API's reference. Their code is in `static/`."""
