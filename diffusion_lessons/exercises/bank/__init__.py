"""The book's exercises, one to a file. ex02_3_name.py is Exercise 2.3."""
