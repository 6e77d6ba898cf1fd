"""All that knows a human language: words, stems, small words, sentences, synonyms, and the cues that remain."""
