package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VersionTest {
  @Test
  void theVersionIsThatOfTheCommandsJar(@TempDir Path folder) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.IMPLEMENTATION_VERSION, "9.8.7");
    Path jar = folder.resolve("cli.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream main = Main.class.getResourceAsStream("Main.class")) {
      out.putNextEntry(new JarEntry("io/weft/cli/Main.class"));
      main.transferTo(out);
    }

    try (WeftProcess run =
        WeftProcess.java(
            jar + File.pathSeparator + WeftProcess.TEST_CLASS_PATH, Main.class, "--version")) {
      assertThat(run.success()).isEqualToIgnoringNewLines("weft 9.8.7");
    }
  }
}
