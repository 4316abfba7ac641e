"""One offline HTML page, drawn from plain facts."""
