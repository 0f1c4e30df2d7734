package io.weft.it.joram;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.objectweb.jtests.jms.admin.Admin;

/** Every test in the JORAM suite's jar, over every scheme. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
class JoramTest {
  private static final int TESTS_IN_THE_SUITE = 196;

  @Parameter String scheme;

  @ParameterizedTest(name = "{0}")
  @MethodSource("suite")
  void passes(TestCase test) throws Throwable {
    WeftAdmin.SCHEME.set(scheme);
    test.runBare();
  }

  static List<Named<TestCase>> suite() throws Exception {
    List<Named<TestCase>> tests = new ArrayList<>();
    for (String name : testClasses()) {
      for (junit.framework.Test test :
          Collections.list(new TestSuite(Class.forName(name)).tests())) {
        tests.add(Named.of(test.toString(), (TestCase) test));
      }
    }
    assertThat(tests).hasSize(TESTS_IN_THE_SUITE);
    return tests;
  }

  private static List<String> testClasses() throws Exception {
    URI location = Admin.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    try (JarFile jar = new JarFile(new File(location))) {
      return jar.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith("Test.class"))
          .map(name -> name.replace(".class", "").replace('/', '.'))
          .sorted()
          .toList();
    }
  }
}
