tasks:
  get_openapi_schema:
    does: describes the REST API
    effect: reads
    arguments:
      paths: inert
