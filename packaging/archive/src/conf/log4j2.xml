<?xml version="1.0" encoding="UTF-8"?>
<!-- Last on the class path, so that a program's own configuration wins. -->
<Configuration>
  <Appenders>
    <Console name="stderr" target="SYSTEM_ERR">
      <PatternLayout pattern="%logger: %level{lowerCase=true}: %message%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <!-- jbtl logs detail only with -Djbtl.debug=true. -->
    <Logger name="org.jbtl" level="debug"/>
    <Root level="warn">
      <AppenderRef ref="stderr"/>
    </Root>
  </Loggers>
</Configuration>
