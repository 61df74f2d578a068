apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "paddock.metadata" (list $ "paddock") | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  # Two releases never run side by side, whether they share a ledger or not.
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "paddock.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "paddock.selector" . | nindent 8 }}
    spec:
      serviceAccountName: paddock
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 10 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        fsGroupChangePolicy: OnRootMismatch
        {{- with .Values.userId }}
        runAsUser: {{ int64 . }}
        runAsGroup: {{ int64 . }}
        fsGroup: {{ int64 . }}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "paddock.selector" . | nindent 14 }}
      containers:
        - name: operator
          {{- $repository := required "set image.repository to where you pushed the operator's image" .Values.image.repository }}
          {{- with .Values.image.digest }}
          image: {{ printf "%s@%s" $repository . | quote }}
          {{- else }}
          image: {{ printf "%s:%s" $repository .Chart.AppVersion | quote }}
          {{- end }}
          env:
            - {name: PADDOCK_NAMESPACE, value: {{ quote .Release.Namespace }}}
            - {name: PADDOCK_KEY_LIFETIME, value: {{ quote .Values.keys.lifetime }}}
            - {name: PADDOCK_KEY_GENERATION, value: {{ quote .Values.keys.generation }}}
            - {name: PADDOCK_DRAIN_SECONDS, value: {{ int .Values.drainSeconds | quote }}}
            - {name: QUARKUS_LOG_CONSOLE_JSON_ENABLED, value: {{ eq .Values.logs.format "json" | quote }}}
            - {name: LOG_LEVEL, value: {{ upper .Values.logs.level | quote }}}
            {{- if .Values.tracing.endpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote .Values.tracing.endpoint }}}
            - {name: OTEL_TRACES_SAMPLER, value: parentbased_traceidratio}
            - {name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote .Values.tracing.ratio }}}
            {{- with .Values.tracing.secretName }}
            - {name: OTEL_EXPORTER_OTLP_HEADERS, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: headers}}}
            {{- end }}
            {{- end }}
            {{- with .Values.clusterRanges }}
            - {name: PADDOCK_CLUSTER_RANGES, value: {{ join "," . | quote }}}
            {{- end }}
            {{- with concat .Values.api.hosts (list .Values.api.ingress.host .Values.api.route.host) | compact }}
            - {name: PADDOCK_API_HOSTS, value: {{ join "," . | quote }}}
            {{- end }}
            {{- if .Values.api.tls.secretName }}
            - {name: QUARKUS_HTTP_TLS_CONFIGURATION_NAME, value: own}
            - {name: QUARKUS_TLS_OWN_KEY_STORE_PEM_API_CERT, value: /tls/tls.crt}
            - {name: QUARKUS_TLS_OWN_KEY_STORE_PEM_API_KEY, value: /tls/tls.key}
            - {name: QUARKUS_TLS_OWN_RELOAD_PERIOD, value: 1m}
            {{- end }}
            {{- with include "paddock.storeEnv" . }}
            {{- nindent 12 . }}
            {{- end }}
          ports:
            - {name: runner, containerPort: 7443}
            - {name: canary, containerPort: 7444}
            - {name: api, containerPort: 8443}
            - {name: management, containerPort: 9000}
          startupProbe:
            httpGet: {path: /q/health/ready, port: management}
            periodSeconds: 1
            failureThreshold: 600
          readinessProbe:
            httpGet: {path: /q/health/ready, port: management}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /q/health/live, port: management}
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.postgres.url }}
            - {name: postgres, mountPath: /etc/paddock/postgres, readOnly: true}
            {{- end }}
            {{- if .Values.api.tls.secretName }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      volumes:
        {{- if .Values.postgres.url }}
        - {name: data, emptyDir: {}}
        - {name: postgres, secret: {secretName: {{ quote .Values.postgres.secretName }}}}
        {{- else }}
        - {name: data, persistentVolumeClaim: {claimName: paddock-data}}
        {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.api.tls.secretName }}
        - {name: tls, secret: {secretName: {{ quote . }}}}
        {{- end }}
