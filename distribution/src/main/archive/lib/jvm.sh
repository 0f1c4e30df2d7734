# shellcheck shell=bash
# Finds and starts Java, for bin/weft and for the launcher of a checkout.

fail() {
  echo "weft: $1" >&2
  exit 1
}

# Sets java, and release to its major version.
find_java() {
  local banner
  if [ -n "${JAVA_HOME:-}" ]; then
    java=$JAVA_HOME/bin/java
    [ -x "$java" ] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at a JDK, 17 or later."
    JAVA_HOME=$(cd "$JAVA_HOME" && pwd)
  else
    java=$(command -v java) || fail "Java is missing. Install a JDK, 17 or later, or set JAVA_HOME."
  fi
  banner=$("$java" -version 2>&1) || fail "$java does not start: $banner"
  [[ $banner =~ version\ \"(1\.)?([0-9]+) ]] || fail "Cannot tell the version of $java from: $banner"
  release=${BASH_REMATCH[2]}
  [ "$release" -ge 17 ] || fail "$java is Java $release. Install a JDK, 17 or later, or point JAVA_HOME at one."
}

# Becomes the JVM that find_java found. Takes a class path, a main class and its arguments.
run_java() {
  local flags
  read -r -a flags <<<"${WEFT_JAVA_OPTS:-}"
  if [ "$release" -ge 22 ]; then
    flags+=(--enable-native-access=ALL-UNNAMED)
  fi
  exec "$java" ${flags[@]+"${flags[@]}"} -cp "$@"
}
