const operations = document.getElementById("operations");
SwaggerUIBundle({
  domNode: operations,
  url: operations.dataset.schema,
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  requestInterceptor(request) {
    const changes = !["GET", undefined].includes(request.method);
    if (changes && !request.headers.Authorization) request.headers["X-CSRFToken"] = operations.dataset.csrf;
    return request;
  },
});
