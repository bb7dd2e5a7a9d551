project = "A live figure"
html_static_path = ["_static"]
html_js_files = ["conjoin/conjoin.js"]
