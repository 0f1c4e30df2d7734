package io.weft.rdma.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbiTest {
  private static final String HEADERS =
      """
      #include <errno.h>
      #include <fcntl.h>
      #include <poll.h>
      #include <stddef.h>
      #include <sys/eventfd.h>
      #include <infiniband/verbs.h>
      #include <rdma/rdma_cma.h>
      """;

  @TempDir Path folder;

  @BeforeEach
  void needCompilerAndHeaders() throws Exception {
    String problem = compile("");
    String advice =
        "Install gcc, libibverbs-dev and librdmacm-dev to check the offsets: " + problem;
    if ("true".equals(System.getenv("CI"))) {
      assertThat(problem).as(advice).isEmpty();
    }
    assumeTrue(problem.isEmpty(), advice);
  }

  @Test
  void everyConstantOffsetAndSizeIsThatOfTheHeaders() throws Exception {
    List<String> claims = new ArrayList<>();
    for (Field constant : Abi.class.getDeclaredFields()) {
      claims.add(claim(constant.getName(), constant.getInt(null)));
    }
    for (Class<?> struct : Abi.class.getDeclaredClasses()) {
      for (Field member : struct.getDeclaredFields()) {
        String relation = member.getName().equals("ROOM") ? "<=" : "==";
        claims.add(claim(expression(struct, member), relation, member.getInt(null)));
      }
    }
    for (CmEvent.Type type : EnumSet.complementOf(EnumSet.of(CmEvent.Type.UNKNOWN))) {
      claims.add(claim("RDMA_CM_EVENT_" + type, type.ordinal()));
    }

    assertThat(claims).hasSizeGreaterThan(100);
    assertThat(compile(String.join("\n", claims))).isEmpty();
  }

  @Test
  void aWrongOffsetIsCaught() throws Exception {
    assertThat(compile(claim("offsetof(struct ibv_mr, lkey)", Abi.Mr.RKEY))).contains("lkey");
  }

  private static String expression(Class<?> struct, Field member) {
    String type = "struct " + struct.getAnnotation(Abi.C.class).value();
    Abi.C named = member.getAnnotation(Abi.C.class);
    String name = named == null ? member.getName().toLowerCase(Locale.ROOT) : named.value();
    return name.matches("size|room")
        ? "sizeof(" + type + ")"
        : "offsetof(" + type + ", " + name + ")";
  }

  private static String claim(String expression, int value) {
    return claim(expression, "==", value);
  }

  private static String claim(String expression, String relation, int value) {
    return "_Static_assert(%1$s %2$s %3$d, \"%1$s is not %2$s %3$d\");"
        .formatted(expression, relation, value);
  }

  /** Returns the compiler's complaints. */
  private String compile(String code) throws Exception {
    Path source = Files.writeString(folder.resolve("abi.c"), HEADERS + code + "\n");
    try {
      Process gcc =
          new ProcessBuilder("gcc", "-fsyntax-only", source.toString())
              .redirectErrorStream(true)
              .start();
      String output = new String(gcc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      return gcc.waitFor() == 0 ? "" : "gcc failed: " + output;
    } catch (IOException noCompiler) {
      return noCompiler.toString();
    }
  }
}
