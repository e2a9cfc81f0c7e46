# One image for every eventd service: docker run IMAGE eventd COMMAND
ARG MAVEN_IMAGE=maven:3.10.3-eclipse-temurin-25
ARG JAVA_IMAGE=eclipse-temurin:25.0.3_9-jre-noble

FROM ${MAVEN_IMAGE} AS build
WORKDIR /source
COPY . .
RUN mvn -B --no-transfer-progress -pl cli -am -Dmaven.test.skip -Dassembly.skipAssembly -Deventd.lib=/opt/eventd/lib package \
    && cp cli/target/eventd.jar /opt/eventd/lib/ \
    && install -D -m 755 -t /opt/eventd/bin bin/eventd deploy/bin/* \
    && chmod -R a+rX /opt/eventd

FROM ${JAVA_IMAGE}
# A new volume takes the owner of the directory that it is mounted on.
RUN useradd --uid 10001 --no-create-home --home-dir /var/lib/eventd eventd \
    && install -d -o eventd /var/lib/eventd /var/lib/eventd-token
COPY --from=build /opt/eventd /opt/eventd
ENV PATH=/opt/eventd/bin:$PATH EVENTD_AOT_CACHE=/opt/eventd/aot
# The cache is valid only for this stage's Java.
RUN eventd aot-cache && chmod -R a+rX /opt/eventd/aot
USER 10001
WORKDIR /var/lib/eventd
ENTRYPOINT []
CMD ["eventd", "--help"]
