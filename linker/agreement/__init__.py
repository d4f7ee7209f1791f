"""Link, mention and coreference scores, and corpus statistics."""
