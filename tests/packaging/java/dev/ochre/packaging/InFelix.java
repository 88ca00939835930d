package dev.ochre.packaging;

import java.nio.file.Path;
import java.util.Map;
import java.util.ServiceLoader;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.launch.FrameworkFactory;

/** Installs a library and a program in an OSGi framework, and runs the program's main classes. */
final class InFelix {
    private InFelix() {}

    /** Takes the two jars, and then the classes' names. */
    public static void main(String[] arguments) throws Exception {
        Framework framework = ServiceLoader.load(FrameworkFactory.class)
                .findFirst()
                .orElseThrow()
                .newFramework(Map.of(Constants.FRAMEWORK_STORAGE, "bundles"));
        framework.start();
        try {
            Bundle library = install(framework.getBundleContext(), arguments[0]);
            Bundle program = install(framework.getBundleContext(), arguments[1]);
            program.start();
            System.out.println("bundle " + library.getSymbolicName() + " " + library.getVersion());
            for (int index = 2; index < arguments.length; index++) {
                program.loadClass(arguments[index])
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) new String[0]);
            }
        } finally {
            framework.stop();
            framework.waitForStop(0);
        }
    }

    private static Bundle install(BundleContext context, String jar) throws Exception {
        return context.installBundle(Path.of(jar).toUri().toString());
    }
}
