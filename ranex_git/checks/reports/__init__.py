"""Reading JUnit XML, TAP and SARIF reports into test ids."""
