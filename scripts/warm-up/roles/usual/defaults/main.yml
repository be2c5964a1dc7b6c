usual_banner: |
  Two lines
  of text
