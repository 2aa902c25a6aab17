server:
  # These need the suite's own tools, prompts or resources.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - json-schema-2020-12
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - resources-read-binary
  - resources-read-text
  - resources-templates-read
  - tools-call-audio
  - tools-call-elicitation
  - tools-call-embedded-resource
  - tools-call-image
  - tools-call-mixed-content
  - tools-call-sampling
  - tools-call-with-logging
  - tools-call-with-progress
  # These need a session. The server keeps none, so that any replica can answer any request.
  - resources-subscribe
  - resources-unsubscribe
  - server-sse-multiple-streams
  - server-sse-polling
  # Logging to the client is deprecated, and the server does not offer it.
  - logging-set-level
