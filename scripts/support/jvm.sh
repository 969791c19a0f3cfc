# The JVM options that depend on what else has been chosen, and on the start-up cache.

# jvm_options ROLE COLLECTOR USER_OPTION...: sets the arrays jvm and native.
jvm_options() {
  local cache=$lib/cache/$1.aot collector=$2 jar
  local chosen=" ${*:3} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-} "
  jvm=()

  # The JVM refuses two collectors, and a file of options may well name one.
  [[ $chosen =~ \ (-XX:\+Use(Serial|Parallel|G1|Z|Shenandoah|Epsilon)GC|@|-XX:VMOptionsFile) ]] ||
    jvm+=("$collector")

  # By default the young space is sized from the whole machine, and each rank would touch all of it.
  [[ $1 != *rank || ${#jvm[@]} == 0 || $chosen =~ \ (-Xm[nsx]|-XX:[A-Za-z]*(NewSize|NewRatio|Heap|RAM)) ]] ||
    jvm+=(-XX:NewSize=16m)

  if [[ $lib && -r $cache && ! $chosen =~ \ (-Xshare|-javaagent|-XX:.?(AOT|SharedArchive|ArchiveClasses|AutoCreate)|@) ]]; then
    # The JVM checks that a cache suits it, but not reliably that the jars are still the same.
    for jar in "${jars[@]}"; do
      [[ $jar -nt $cache ]] && cache=''
    done
    [[ -z $cache ]] || jvm+=("-XX:AOTCache=$cache" '-Xlog:aot*=off,cds*=off')
    # The number of calls in jit-training. Another JDK may lack this option.
    [[ -z $cache || $1 != rank || ${jdk_version:-} != 25 ]] ||
      jvm+=(-XX:+UnlockDiagnosticVMOptions -XX:Tier2ProfileDelayFactor=2500)
  fi

  # Told where libraries are, JNA neither unpacks its own on each start nor runs ldconfig.
  local triplet=$HOSTTYPE-linux-gnu
  native=(--enable-native-access=ALL-UNNAMED
    "-Djna.platform.library.path=/usr/lib/$triplet:/lib/$triplet:/usr/lib64:/lib64:/usr/lib:/usr/local/lib")
  if [[ $lib && -r $lib/cache/$HOSTTYPE/libjnidispatch.so ]]; then
    native+=("-Djna.boot.library.path=$lib/cache/$HOSTTYPE")
  fi
}
