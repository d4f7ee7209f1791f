"""What the event toolkit knows of English: words, their relatives, numbers and dates."""
