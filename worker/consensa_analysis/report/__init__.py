"""Tables, figures and the report, all made on request from what a job kept."""
