// The API's reference. Its requests go with the application's cookie, if the browser has signed in there.

window.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-Requested-With"] = "fetch";
    return request;
  },
});
