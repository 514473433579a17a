"""DISA (Budikova, Batko, Botorek and Zezula, 2015): the words of the nearest photos, analysed with WordNet."""
