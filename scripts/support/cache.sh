# Makes $lib/cache, which shortens start-up: JNA's unpacked library, and AOT caches for the launcher
# and the ranks that are recorded from a small real job.

make_cache() (
  [[ $lib ]] || die "a start-up cache needs jars; unset JBTL_CLASSPATH"
  [[ -w $lib ]] || die "cannot write to $lib"
  work=$(mktemp -d "$lib/cache.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' INT TERM
  chmod a+rx "$work"
  cd "$work"

  # The recording must not depend on this user's settings, nor join a job that is starting.
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS "${!JBTL_MCA_@}" "${!OMPI_MCA_@}"
  export HOME=$work

  platform=linux-${HOSTTYPE/_/-}
  mkdir "$HOSTTYPE"
  if [[ -x $jdk/bin/jar ]]; then
    "$jdk/bin/jar" -xf "$lib"/jna*.jar "com/sun/jna/$platform/libjnidispatch.so"
    [[ ! -d com ]] || mv "com/sun/jna/$platform/libjnidispatch.so" "$HOSTTYPE"
  fi

  # Machine code may not suit every host, and the profiles of so short a job would mislead the JIT.
  # So a rank records only that the methods in jit-training were compiled, each by itself.
  common=(-XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-UsePerfData)
  launcher=("${common[@]}" -XX:+UseSerialGC -XX:-AOTRecordTraining)
  rank=("${common[@]}" "$rank_collector" --enable-native-access=ALL-UNNAMED "-Djava.io.tmpdir=$work"
    -XX:TieredStopAtLevel=2 -XX:-Inline -Xbatch -XX:CompileThresholdScaling=0.05
    "-XX:CompileCommandFile=$support/jit-training")
  # Only rank 0 is recorded.
  partner=("$rank_collector" --enable-native-access=ALL-UNNAMED -XX:-UsePerfData -XX:TieredStopAtLevel=1
    "-Djava.io.tmpdir=$work")
  create() {
    "$jdk/bin/java" "${@:3}" -XX:AOTMode=create "-XX:AOTConfiguration=$2" "-XX:AOTCache=$1" -cp "$class_path"
  }
  record() {
    timeout 120 "$jdk/bin/java" "${launcher[@]}" -XX:AOTMode=record -XX:AOTConfiguration=launcher.conf \
      -cp "$class_path" org.jbtl.cli.run.Run -- 1 ompi '' "$class_path" 0 $((${#rank[@]} + 2)) "${rank[@]}" \
      -XX:AOTMode=record -XX:AOTConfiguration=rank.conf 1 org.jbtl.cli.run.TrainingRun \
      2 ompi '' "$class_path" 0 ${#partner[@]} "${partner[@]}" 1 org.jbtl.cli.run.TrainingRun || return
    local status=0
    create launcher.aot launcher.conf "${launcher[@]}" &
    create rank.aot rank.conf "${rank[@]}" || status=1
    wait $! && return $status
  }
  record >log 2>&1 </dev/null || {
    echo "jbtl: jobs will start more slowly, since no start-up cache could be made; see $lib/cache/log" >&2
    rm -f ./*.aot
    failed=true
  }
  rm -rf com ./*.conf "$lib/cache"
  chmod -R a+rX .
  mv "$work" "$lib/cache"
  [[ -z ${failed:-} ]]
)
