package org.jocl.compat;

import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PropertiesTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void emptyListIsAccepted() {
        cl_context context =
                device.own(clCreateContext(new cl_context_properties(), 1, device.ids(), null, null, null));

        assertThat(number((s, p, r) -> clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, s, p, r)))
                .isOne();
    }

    @Test
    void pairsReachTheDriverWithATerminatingZero() {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, device.platform());
        cl_context context = device.own(clCreateContext(properties, 1, device.ids(), null, null, null));
        long[] list = {-1, -1, -1};

        clGetContextInfo(context, CL_CONTEXT_PROPERTIES, 24, Pointer.to(list), null);

        assertThat(list).containsExactly(CL_CONTEXT_PLATFORM, device.platform().getNativePointer(), 0);
    }

    @Test
    void valuesPrintAsSigned32BitNumbers() {
        cl_queue_properties properties = new cl_queue_properties();
        assertThat(properties).hasToString("cl_queue_properties[]");

        properties.addProperty(CL_QUEUE_PROPERTIES, 0x1_FFFF_FFFFL);
        properties.addProperty(77, 3);
        assertThat(properties).hasToString("cl_queue_properties[CL_QUEUE_PROPERTIES=-1,(unknown)=3]");
    }

    @Test
    void samplerListsTakeBooleansAndFloats() {
        cl_sampler_properties properties = new cl_sampler_properties();
        properties.addProperty(CL_SAMPLER_NORMALIZED_COORDS, true);
        properties.addProperty(CL_SAMPLER_LOD_MIN, 1f);

        assertThat(properties)
                .hasToString("cl_sampler_properties[CL_SAMPLER_NORMALIZED_COORDS=1,CL_SAMPLER_LOD_MIN=1065353216]");
    }

    @Test
    void otherListsNameTheirKeys() {
        cl_pipe_properties pipe = new cl_pipe_properties();
        pipe.addProperty(CL_PIPE_PACKET_SIZE, 1);
        cl_device_partition_property partition = new cl_device_partition_property();
        partition.addProperty(CL_DEVICE_PARTITION_EQUALLY, 2);
        cl_context_properties context = new cl_context_properties();
        context.addProperty(CL_CONTEXT_PLATFORM, 5);

        assertThat(pipe).hasToString("cl_pipe_properties[(unknown)=1]");
        assertThat(partition).hasToString("cl_device_partition_property[CL_DEVICE_PARTITION_EQUALLY=2]");
        assertThat(context).hasToString("cl_context_properties[CL_CONTEXT_PLATFORM=5]");
    }
}
