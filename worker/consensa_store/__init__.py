"""Tables, job state and blobs: plain functions that the API and the workers share."""
