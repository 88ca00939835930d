package dev.ochre.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    @TempDir
    Path folder;

    @Test
    void findsTheEdgeInAPhotoAndShowsAFailureBothWays() throws IOException {
        Fork.Result result = demo(halfWhite("my photo.jpg", "jpeg")).succeeded();

        assertThat(result.stdout())
                .contains("all 3015 pixels agree", "errcode_ret is -46, CL_INVALID_KERNEL_NAME")
                .contains("InvalidKernelNameException: CL_INVALID_KERNEL_NAME in clCreateKernel")
                .contains("kernel \"clear\" wrote element 1001 of argument 0 (global float* out), which has 1001");
        Raster edges =
                ImageIO.read(folder.resolve("my photo-edges.png").toFile()).getRaster();
        assertThat(edges.getSample(32, 20, 0)).isEqualTo(255);
        assertThat(edges.getSample(10, 20, 0)).isZero();
        assertThat(edges.getSample(55, 20, 0)).isZero();
    }

    @Test
    void unreadableImagesGetOneLine() throws IOException {
        Path cut = halfWhite("cut.png", "png");
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 60));

        assertRefused(folder.resolve("absent.png"), "no such file");
        assertRefused(Files.writeString(folder.resolve("text.jpg"), "hello"), "not a PNG or JPEG image");
        assertRefused(cut, "PNG");
    }

    private void assertRefused(Path image, String reason) {
        Fork.Result result = demo(image);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.output()).hasLineCount(1).contains("demo: cannot read " + image, reason);
    }

    private Path halfWhite(String name, String format) throws IOException {
        BufferedImage image = new BufferedImage(67, 45, BufferedImage.TYPE_INT_RGB);
        image.getGraphics().fillRect(0, 0, 32, 45);
        ImageIO.write(image, format, folder.resolve(name).toFile());
        return folder.resolve(name);
    }

    private Fork.Result demo(Path image) {
        return Fork.of("demo.Demo")
                .classPath(System.getProperty("ochre.test.demo")
                        + File.pathSeparator
                        + System.getProperty("ochre.test.jar"))
                .run(folder.toString(), image.toString());
    }
}
