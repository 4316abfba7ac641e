"""The browser app: screens over the jobs, and the projects that they keep."""
