# Builds a checkout into $lib. Many ranks may ask at once: one builds while the others wait.

source "$support/install.sh"
source "$support/cache.sh"

build() {
  mkdir -p "$root/target" 2>/dev/null && [[ -w $root/target ]] ||
    die "$root needs building, and this user cannot write to it"
  (
    flock 9
    install_toolchain
    is_built || compile 9>&-
  ) 9>"$root/target/jbtl.lock"
}

compile() {
  local log=$root/target/jbtl-build.log fresh=$lib.new
  echo "jbtl: building; the log is $log"
  # Maven never removes a service file that has moved to another module.
  rm -rf "$fresh" "$root/packaging/archive/target" "$root"/*/target/classes/META-INF/services
  mkdir "$fresh"
  touch "$fresh/started"
  (cd "$root" && JAVA_HOME=$jdk "$mvn" -B -ntp -T 2 -Djbtl.quick -Dmaven.test.skip=true \
    -pl packaging/archive -am package) >"$log" 2>&1 || {
    grep -m 40 '^\[ERROR\]' "$log" || tail -n 40 "$log"
    die "the build failed"
  }
  # New files take the place of the old, which jobs that are running can then still read.
  tar -xzmf "$root"/packaging/archive/target/jbtl-*.tar.gz -C "$fresh" --no-same-owner \
    --strip-components=2 --wildcards 'jbtl-*/lib/*'
  rm -rf "$lib"
  mv "$fresh" "$lib"
  list_jars
  [[ -z ${rank_collector:-} ]] || make_cache || true
  mv "$lib/started" "$lib/stamp"
}
