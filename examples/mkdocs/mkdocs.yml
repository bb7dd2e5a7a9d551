site_name: A live figure
# Instant navigation needs the address that the site is served from.
site_url: !ENV [SITE_URL, 'http://127.0.0.1:8000/']
theme:
  name: material
  font: false
  features:
    - navigation.instant
extra_javascript:
  - conjoin/conjoin.js
