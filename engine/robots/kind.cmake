list(APPEND kind_sources input)
