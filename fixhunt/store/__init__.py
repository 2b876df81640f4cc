FILE_NAME = "fixhunt.db"
