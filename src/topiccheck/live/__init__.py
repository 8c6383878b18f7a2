"""The live page: a web server on this machine, through which a whole study is done in the browser."""
